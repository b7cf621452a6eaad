//! The compiled package format.
