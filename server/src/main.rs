//! One coding agent for a whole team, over plain ssh.

fn main() -> std::process::ExitCode {
    countersign::supervise_if_asked();
    countersign::cli::main()
}
