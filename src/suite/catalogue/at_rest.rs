//! The cells of the at-rest family.

use crate::adapter::subject::Subject;
use crate::at_rest::Bench;
use crate::suite::Job;
use crate::verdict::Outcome;

#[doc(hidden)]
#[macro_export]
macro_rules! __at_rest_cells {
    ([$next:ident $($later:ident)*] $($so_far:tt)*) => {
        $crate::__private::$next! {
            [$($later)*] $($so_far)*
        }
    };
}

pub(super) fn measure(_: &Bench, _: &Job) -> Outcome {
    Outcome::error("the at-rest family has no cells")
}

pub(super) fn notes(_: &Subject) -> Vec<String> {
    Vec::new()
}

pub(super) fn remedy(_: &Job) -> &'static str {
    ""
}
