//! The program itself: its help, its exit statuses, and how it starts.

use countersign_tests::Machine;

#[tokio::test]
async fn help_names_the_options_and_the_commands() {
    Machine::default().run("--help").await.prints("--listen").prints("demo").prints("plan");
}
