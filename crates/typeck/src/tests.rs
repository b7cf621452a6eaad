//! Source text in, types or diagnostics out.
