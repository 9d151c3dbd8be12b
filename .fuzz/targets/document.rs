#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| derivcheck::harness::invariants::document(bytes));
