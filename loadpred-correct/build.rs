//! Links the system's LAPACK, since `ndarray-linalg` leaves the choice of one to its users.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if cfg!(feature = "lapack") {
        println!("cargo::rustc-link-lib=lapack");
    }
}
