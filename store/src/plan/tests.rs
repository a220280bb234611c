use super::*;

#[test]
fn the_documented_format_is_read_whole() {
    let plan = Plan::read(
        Draft { text: include_str!("samples/format.md").into(), ..Draft::default() },
        None,
        &Settings::default(),
    )
    .unwrap();
    insta::assert_snapshot!(format!("{:#}", plan.manifest(1)));
}
