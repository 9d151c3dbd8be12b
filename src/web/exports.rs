//! What the WebAssembly module exports and imports. Only numbers cross, so no generated bindings
//! are needed: the host writes a request into the buffer, and is called back with the response.

// For the names of the exports and the imports' signatures. No pointer is followed on this side.
#![allow(unsafe_code)]

use std::cell::RefCell;

thread_local! {
    static REQUEST: RefCell<Vec<u8>> = RefCell::default();
}

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn responded(start: *const u8, length: usize);
    safe fn progressed(done: usize, total: usize);
    /// A panic cannot unwind here: the module traps next.
    safe fn panicked(start: *const u8, length: usize);
}

#[unsafe(no_mangle)]
extern "C" fn request_buffer(length: usize) -> *mut u8 {
    REQUEST.set(vec![0; length]);
    REQUEST.with_borrow_mut(Vec::as_mut_ptr)
}

#[unsafe(no_mangle)]
extern "C" fn respond() {
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.to_string();
        panicked(message.as_ptr(), message.len());
    }));
    let response = super::respond(&REQUEST.take(), &|done, total| progressed(done, total));
    responded(response.as_ptr(), response.len());
}
