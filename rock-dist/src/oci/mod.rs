//! Reads a container image from a registry or an OCI layout folder, without Docker.
//!
//! An image is named by its digest, and every byte is checked against that as it streams by.
//! Nothing is written to disk. Registries are asked anonymously, over HTTPS unless they are on
//! loopback.
//!
//! ```no_run
//! use rock_dist::oci::Image;
//!
//! # let text = "";
//! let image = Image::open(&text.parse()?)?;
//! let tree = image.tree()?;
//! if let Some(file) = tree.file("/etc/os-release") {
//!     println!("{}", String::from_utf8_lossy(&image.read(file, 1 << 20)?));
//! }
//! # Ok::<(), rock_dist::oci::Error>(())
//! ```
//!
//! | limit | |
//! |---|---|
//! | a manifest or an index; a configuration | 4 MiB; 16 MiB |
//! | indexes inside indexes; redirects | 4; 10 |
//! | a path; its depth; one entry's headers | 4,096 bytes; 256; 1 MiB |
//! | the entries of all layers; their names together | 1,048,576; 64 MiB |
//! | layers; what one unpacks to | 1,024; 1 GiB and 2,048 times its size |
//! | the sparse files of a layer together | 1 GiB |
//! | following one path: links; folders gone through | 40; 2,048 |
//! | zstd's window | 128 MiB |
//! | waits that a registry asks for, without a new byte | 8, and 300 s in all |

mod blob;
mod document;
mod entries;
mod error;
mod image;
mod layer;
mod layout;
mod reference;
mod registry;
mod source;
mod tree;

pub use blob::Blob;
pub use error::{Error, ErrorKind, Result};
pub use image::Image;
pub use layer::Layer;
pub use oci_spec::image as spec;
pub use reference::Reference;
pub use tree::{File, Folder, Node, Place, Tree};
