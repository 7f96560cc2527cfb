//! What the store registers on its own connection, and the harness's connection therefore lacks.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::Once;

use rusqlite::{Connection, ffi};

type Extension = unsafe extern "C" fn(*mut ffi::sqlite3, *mut *mut c_char, *const c_void) -> c_int;

/// Adds sqlite-vec, the function `fold`, the collation `backwards` and the tokenizer `stems`.
pub fn register(connection: &Connection) {
    // SAFETY: the handle is open, and each call follows SQLite's C interface.
    unsafe {
        let handle = connection.handle();
        let sqlite_vec = std::mem::transmute::<*const (), Extension>(sqlite_vec::sqlite3_vec_init as _);
        assert_eq!(sqlite_vec(handle, &mut null_mut(), null()), ffi::SQLITE_OK);
        let flags = ffi::SQLITE_UTF8 | ffi::SQLITE_DETERMINISTIC;
        ffi::sqlite3_create_function_v2(
            handle,
            c"fold".as_ptr(),
            1,
            flags,
            null_mut(),
            Some(fold),
            None,
            None,
            None,
        );
        let name = c"backwards".as_ptr();
        ffi::sqlite3_create_collation_v2(handle, name, ffi::SQLITE_UTF8, null_mut(), Some(backwards), None);

        let mut api: *mut ffi::fts5_api = null_mut();
        let mut statement = null_mut();
        ffi::sqlite3_prepare_v2(handle, c"SELECT fts5(?1)".as_ptr(), -1, &mut statement, null_mut());
        ffi::sqlite3_bind_pointer(statement, 1, (&raw mut api).cast(), c"fts5_api_ptr".as_ptr(), None);
        ffi::sqlite3_step(statement);
        ffi::sqlite3_finalize(statement);
        let mut data = null_mut();
        let mut porter = std::mem::zeroed();
        (*api).xFindTokenizer.unwrap()(api, c"porter".as_ptr(), &mut data, &mut porter);
        (*api).xCreateTokenizer.unwrap()(api, c"stems".as_ptr(), data, &mut porter, None);
    }
}

/// Makes every connection to a `schemas.db` start in defensive mode, as all do on macOS.
pub fn start_defensive() {
    unsafe extern "C" fn defend(handle: *mut ffi::sqlite3, _: *mut *mut c_char, _: *const c_void) -> c_int {
        // SAFETY: SQLite passes a handle that it has just opened.
        unsafe {
            let file = ffi::sqlite3_db_filename(handle, c"main".as_ptr());
            if !file.is_null() && CStr::from_ptr(file).to_bytes().ends_with(b"schemas.db") {
                ffi::sqlite3_db_config(handle, ffi::SQLITE_DBCONFIG_DEFENSIVE, 1, null_mut::<c_int>());
            }
        }
        ffi::SQLITE_OK
    }
    static STARTED: Once = Once::new();
    // SAFETY: `defend` is an extension's entry point, whose declared type differs between versions of rusqlite.
    #[expect(clippy::missing_transmute_annotations)]
    STARTED.call_once(|| unsafe {
        ffi::sqlite3_auto_extension(Some(std::mem::transmute(defend as Extension)));
    });
}

unsafe extern "C" fn fold(context: *mut ffi::sqlite3_context, _: c_int, arguments: *mut *mut ffi::sqlite3_value) {
    // SAFETY: the function takes one argument, and SQLite copies the result.
    unsafe {
        let text = ffi::sqlite3_value_text(*arguments);
        if !text.is_null() {
            let folded = CStr::from_ptr(text.cast()).to_bytes().to_ascii_lowercase();
            ffi::sqlite3_result_text(
                context,
                folded.as_ptr().cast(),
                folded.len() as c_int,
                ffi::SQLITE_TRANSIENT(),
            );
        }
    }
}

unsafe extern "C" fn backwards(_: *mut c_void, n: c_int, left: *const c_void, m: c_int, right: *const c_void) -> c_int {
    // SAFETY: SQLite passes each text with its length.
    let bytes =
        |text: *const c_void, length: c_int| unsafe { std::slice::from_raw_parts(text.cast::<u8>(), length as usize) };
    bytes(right, m).cmp(bytes(left, n)) as c_int
}
