//! What Windows needs for a private file, and for replacing a file that someone has open.

use std::fs::File;
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::null_mut;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;
use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED, ERROR_SHARING_VIOLATION, ERROR_SUCCESS,
    GENERIC_WRITE,
};
use windows_sys::Win32::Security::Authorization::{SE_FILE_OBJECT, SetSecurityInfo};
use windows_sys::Win32::Security::{
    ACL, ACL_REVISION, AddAccessAllowedAce, DACL_SECURITY_INFORMATION, GetTokenInformation, InitializeAcl,
    PROTECTED_DACL_SECURITY_INFORMATION, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::Storage::FileSystem::{FILE_ALL_ACCESS, READ_CONTROL, WRITE_DAC};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};
use windows_sys::core::BOOL;

/// Virus scanners, indexers and editors hold a file for a moment, in a way that forbids replacing it.
const PATIENCE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(20);

/// Aligned room for one user's SID, which has at most 68 bytes, and the structure around it.
type Buffer = [u64; 16];
const BUFFER_BYTES: u32 = size_of::<Buffer>() as u32;

/// Creates a file that inherits no rights and grants them only to the current user.
pub fn create_for_owner(path: &Path) -> io::Result<File> {
    // Not shared, so that nobody can open it in the moment before its rights are narrowed.
    let access = GENERIC_WRITE | READ_CONTROL | WRITE_DAC;
    let file = File::options().write(true).create_new(true).access_mode(access).share_mode(0).open(path)?;
    let list = list_of_current_user()?;
    let parts = DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION;
    let (handle, list) = (file.as_raw_handle(), list.as_ptr().cast());
    // SAFETY: the handle is open, and `list` is an initialized access list that outlives the call.
    match unsafe { SetSecurityInfo(handle, SE_FILE_OBJECT, parts, null_mut(), null_mut(), list, null_mut()) } {
        // FAT and some shared folders keep no rights at all.
        ERROR_SUCCESS | ERROR_NOT_SUPPORTED | ERROR_INVALID_FUNCTION => Ok(file),
        code => Err(io::Error::from_raw_os_error(code.cast_signed())),
    }
}

/// Unlike `persist`, `rename` can replace a file that Node or another dsh is reading.
pub fn move_over(staged: NamedTempFile, path: &Path) -> io::Result<()> {
    let (_, source) = staged.keep()?;
    let is_held = |cause: &io::Error| {
        matches!(cause.raw_os_error().map(i32::cast_unsigned), Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION))
    };
    let deadline = Instant::now() + PATIENCE;
    loop {
        match std::fs::rename(&source, path) {
            Err(cause) if is_held(&cause) && Instant::now() < deadline => std::thread::sleep(POLL),
            outcome => return outcome.inspect_err(|_| _ = std::fs::remove_file(&source)),
        }
    }
}

/// The user is named, and not "the owner", who is the Administrators group when dsh runs elevated.
fn list_of_current_user() -> io::Result<Buffer> {
    let (mut user, mut list) = (Buffer::default(), Buffer::default());
    let (mut token, mut written) = (null_mut(), 0);
    // SAFETY: each call gets live buffers with their true size, and a buffer is read only after its call succeeded.
    unsafe {
        check(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let _close = OwnedHandle::from_raw_handle(token);
        check(GetTokenInformation(token, TokenUser, user.as_mut_ptr().cast(), BUFFER_BYTES, &mut written))?;
        let sid = (*user.as_ptr().cast::<TOKEN_USER>()).User.Sid;
        check(InitializeAcl(list.as_mut_ptr().cast::<ACL>(), BUFFER_BYTES, ACL_REVISION))?;
        check(AddAccessAllowedAce(list.as_mut_ptr().cast(), ACL_REVISION, FILE_ALL_ACCESS, sid))?;
    }
    Ok(list)
}

fn check(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
