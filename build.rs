//! Migrations are embedded by a macro, and Cargo cannot see that it reads their folder.

fn main() {
    println!("cargo::rerun-if-changed=migrations");
}
