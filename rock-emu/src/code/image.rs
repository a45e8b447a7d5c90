//! Finding a device's code in what a program hands over: a fat binary, or one code object.

use std::borrow::Cow;
use std::fmt::Display;

use rock_core::code_object::CodeObject;
use rock_core::fatbin::{self, Bundle};

use crate::device::Device;
use crate::error::{Error, Result, Status};

/// An image in the program's memory. C passes no length; the image's own headers give it.
pub(crate) struct Image(usize);

impl Image {
    /// # Safety
    ///
    /// `start` must begin a whole image, which stays mapped and unchanged while this is used.
    pub(crate) unsafe fn at(start: usize) -> Self {
        Self(start)
    }

    pub(crate) fn bytes(&self) -> Result<&[u8]> {
        // SAFETY: the caller of `at` promised this.
        unsafe { fatbin::image_at(self.0 as *const u8) }.map_err(damaged)
    }
}

fn damaged(error: impl Display) -> Error {
    Error::new(Status::hipErrorInvalidImage, format!("cannot read a module's image: {error}"))
}

/// Like a dist's runtime, a device takes its own code, generic code or a valid sibling's. That of
/// the chip that it poses as comes first.
pub(super) fn code_for<'a>(image: &'a [u8], device: &Device) -> Result<Cow<'a, [u8]>> {
    let (reported, device) = (&device.reported, &device.id);
    let targets = if fatbin::is_bundle(image) {
        let bundle = Bundle::parse(image).and_then(|it| it.unpack()).map_err(damaged)?;
        let posed = bundle
            .best_for(reported)
            .filter(|it| it.target_id().is_some_and(|it| reported.runs(&it)));
        if let Some(entry) = posed.or_else(|| bundle.best_for(device)) {
            return Ok(entry.data.to_vec().into());
        }
        bundle.entries().filter_map(|entry| entry.target_name()).collect::<Vec<_>>().join(", ")
    } else {
        let target = CodeObject::parse(image).and_then(|it| it.target_id()).map_err(damaged)?;
        if device.fit(&target).is_some() {
            return Ok(image.into());
        }
        target.to_string()
    };
    let report = format!(
        "a module has no code for {device}, only for [{targets}]; \
         compile it for {device}, or emulate a target that it has"
    );
    Err(Error::new(Status::hipErrorNoBinaryForGpu, report))
}
