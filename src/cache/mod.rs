//! What `--cache` is made of: keys that depend on content alone, starts that outlive a model's ids,
//! and the folder that holds them. Whether an entry settles anything is for `evidence` to say.

mod fingerprint;
mod folder;
mod saved_start;

pub use fingerprint::{ActionPrints, Fingerprint, RulePrints};
pub use folder::Folder;
pub use saved_start::SavedStart;
