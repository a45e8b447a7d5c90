//! Programs that must not compile, each beside the errors that it must get.

#[test]
fn misuse_fails_to_compile_for_the_stated_reason() {
    trybuild::TestCases::new().compile_fail("misuse/cases/*.rs");
}
