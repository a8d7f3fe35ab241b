// Follows each sample, whose own `main` is then a plain function. assets/python/steps.py describes the token.
mod fairmark_launch {
    use std::io::{Read, Write};
    use std::os::unix::io::FromRawFd;

    #[no_mangle]
    pub extern "C" fn main() -> i32 {
        let mut channel = unsafe { ::std::fs::File::from_raw_fd(0) };
        let mut token = [0u8; 32];
        channel.read_exact(&mut token).unwrap();
        channel.write_all(b"+").unwrap();
        if ::std::panic::catch_unwind(super::fairmark_tests).is_err() {
            ::std::process::exit(101);
        }
        channel.write_all(&token).unwrap();
        ::std::process::exit(0)
    }
}
