fn main() {
    countersign::sandbox::supervise_if_asked();
}
