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
    ERROR_ACCESS_DENIED, ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED, ERROR_SHARING_VIOLATION, GENERIC_WRITE,
};
use windows_sys::Win32::Security::{
    ACL, ACL_REVISION, AddAccessAllowedAce, DACL_SECURITY_INFORMATION, GetTokenInformation, InitializeAcl,
    SE_DACL_PRESENT, SE_DACL_PROTECTED, SECURITY_DESCRIPTOR, SetKernelObjectSecurity, TOKEN_QUERY, TOKEN_USER,
    TokenUser,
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
    let mut list = list_of_current_user()?;
    let mut rights = SECURITY_DESCRIPTOR {
        Revision: 1,
        Control: SE_DACL_PRESENT | SE_DACL_PROTECTED,
        Dacl: list.as_mut_ptr().cast(),
        ..Default::default()
    };
    let rights = (&raw mut rights).cast();
    // SAFETY: the handle is open, and the descriptor and its initialized list outlive the call.
    match check(unsafe { SetKernelObjectSecurity(file.as_raw_handle(), DACL_SECURITY_INFORMATION, rights) }) {
        // FAT and some shared folders keep no rights at all.
        Err(cause) if !is_any(&cause, [ERROR_NOT_SUPPORTED, ERROR_INVALID_FUNCTION]) => Err(cause),
        _ => Ok(file),
    }
}

/// Unlike `persist`, `rename` can replace a file that Node or another dsh is reading.
pub fn move_over(staged: NamedTempFile, path: &Path) -> io::Result<()> {
    let (_, source) = staged.keep()?;
    let is_held = |cause: &io::Error| is_any(cause, [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION]);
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

fn is_any(error: &io::Error, codes: [u32; 2]) -> bool {
    error.raw_os_error().is_some_and(|code| codes.contains(&code.cast_unsigned()))
}
