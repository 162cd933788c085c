//! What the judge accepts and refuses.
