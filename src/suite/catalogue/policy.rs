//! The cells of the policy family.

#[doc(hidden)]
#[macro_export]
macro_rules! __policy_cells {
    ([$next:ident $($later:ident)*] $($so_far:tt)*) => {
        $crate::__private::$next! {
            [$($later)*] $($so_far)*
        }
    };
}
