//! Runs a dispatch: its code, decoded as it is reached, and its grid of workgroups.

pub(crate) mod dispatch;
pub(crate) mod foreign;
pub(crate) mod grid;
mod ledger;
pub(crate) mod routine;
pub(crate) mod segment;
pub(crate) mod startup;
pub(crate) mod workgroup;
