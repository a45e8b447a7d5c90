//! Small images that would cost without bound, each refused by a stated limit.

use std::io;

use rock_dist::oci::ErrorKind::{Corrupt, Unsupported};
use rock_dist::oci::{Result, Tree};
use tar::{EntryType, Header};

use crate::{assert_fails, open};
use rock_harness::image::{Layout, Packing, Tar};

fn tree(tars: &[Vec<u8>]) -> Result<Tree> {
    let layout = Layout::new();
    open(&layout.reference(&layout.document(&layout.manifest(tars, Packing::Plain, |_| ()))))?
        .tree()
}

/// A file that is one hole of this size.
fn hole(size: u64) -> Vec<u8> {
    let mut header = Header::new_gnu();
    header.set_path("hole").unwrap();
    header.set_entry_type(EntryType::GNUSparse);
    header.set_mode(0o644);
    header.set_size(0);
    let gnu = header.as_gnu_mut().unwrap();
    gnu.set_real_size(size);
    gnu.sparse[0].set_offset(size);
    gnu.sparse[0].set_length(0);
    header.set_cksum();
    header.as_bytes().to_vec()
}

#[test]
fn a_sparse_file_is_read_unless_it_is_vast_or_in_paxs_form() {
    assert_eq!(tree(&[hole(5000)]).unwrap().file("hole").unwrap().size, 5000);
    assert_fails(tree(&[hole(1 << 60)]), Unsupported, "sparse files pass 1073741824 bytes at hole");
    let pax = Tar::default().entry(EntryType::XHeader, 0, "x", "", b"22 GNU.sparse.major=1\n");
    assert_fails(tree(&[pax.file("a", "").bytes()]), Unsupported, "a is a sparse file");
}

#[test]
fn a_layer_unpacks_to_a_bounded_multiple_of_its_size() {
    let mut header = Header::new_gnu();
    header.set_path("bomb").unwrap();
    header.set_size(1 << 40);
    header.set_cksum();
    assert_fails(tree(&[header.as_bytes().to_vec()]), Unsupported, "with bomb, it unpacks to over");

    // No header tells of what follows the archive's end.
    let (layout, frames) = (Layout::new(), Packing::Zstd.pack(&vec![0; 16 << 20]).repeat(80));
    let image = layout.document(&layout.manifest(&[frames], Packing::Plain, |_| ()));
    let image = open(&layout.reference(&image)).unwrap();
    let copied = io::copy(&mut image.layer(0).unwrap(), &mut io::sink());
    assert_fails(copied.map_err(Into::into), Unsupported, "the limit for a layer of its size");
}

#[test]
fn an_image_has_a_bounded_number_of_layers() {
    assert!(tree(&vec![Vec::new(); 1024]).is_ok());
    assert_fails(tree(&vec![Vec::new(); 1025]), Unsupported, "1025 layers");
}

#[test]
fn a_path_leads_through_a_bounded_number_of_folders() {
    let detour = |to: &str| "d/../".repeat(800) + to;
    let links = Tar::default().link("a", &detour("b")).link("b", &detour("c"));
    assert!(tree(&[links.clone().file("b/file", "").bytes()]).unwrap().file("c/file").is_some());
    assert_fails(tree(&[links.file("a/file", "").bytes()]), Corrupt, "too many links");
}
