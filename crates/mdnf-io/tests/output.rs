//! Files are written whole or not at all.

use std::fs;
use std::io::{Read, Write};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use mdnf_io::Output;

fn write(path: &Path, bytes: &[u8]) {
    let mut output = Output::create(path).unwrap();
    output.write_all(bytes).unwrap();
    output.finish().unwrap();
}

#[test]
fn an_unfinished_output_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let old = folder.path().join("old");
    write(&old, b"kept");
    for path in [&old, &folder.path().join("new")] {
        Output::create(path).unwrap().write_all(&[b'x'; 100_000]).unwrap();
    }
    assert_eq!(fs::read(&old).unwrap(), b"kept");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert!(Output::create(&folder).is_err());
}

#[test]
fn a_gz_name_gives_gzip() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("data.csv.gz");
    for length in [0, 5, 17 << 20] {
        let text: Vec<_> = (0..length).map(|at| (at % 251) as u8).collect();
        write(&path, &text);
        let mut found = Vec::new();
        MultiGzDecoder::new(fs::File::open(&path).unwrap()).read_to_end(&mut found).unwrap();
        assert!(found == text, "{length} bytes");
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_written_through() {
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link"));
    write(&file, b"old");
    std::os::unix::fs::symlink(&file, &link).unwrap();
    write(&link, b"new");
    assert!(link.is_symlink());
    assert_eq!(fs::read(&file).unwrap(), b"new");
}

#[cfg(unix)]
#[test]
fn a_pipe_is_written_in_place() {
    use std::os::unix::fs::FileTypeExt;

    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn({
        let pipe = pipe.clone();
        || fs::read(pipe).unwrap()
    });
    write(&pipe, b"through");
    assert!(fs::metadata(&pipe).unwrap().file_type().is_fifo());
    assert_eq!(reader.join().unwrap(), b"through");
}

#[test]
fn a_folders_name_does_not_become_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = Output::create(folder.path().join("results/")).err().unwrap();
    assert_eq!(refusal.kind(), std::io::ErrorKind::IsADirectory);
}
