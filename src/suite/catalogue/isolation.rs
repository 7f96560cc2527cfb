//! The cells of the isolation family.

use crate::adapter::subject::Subject;
use crate::suite::Job;
use crate::verdict::Outcome;

#[doc(hidden)]
#[macro_export]
macro_rules! __isolation_cells {
    ([$next:ident $($later:ident)*] $($so_far:tt)*) => {
        $crate::__private::$next! {
            [$($later)*] $($so_far)*
        }
    };
}

pub(super) fn measure(_: &Subject, job: &Job) -> Outcome {
    Outcome::error(format!("the {} family has no cells", job.family))
}

pub(super) fn notes(_: &Subject, _: &Job) -> Vec<String> {
    Vec::new()
}

pub(super) fn remedy(_: &Job) -> &'static str {
    ""
}
