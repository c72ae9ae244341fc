"""What each rule of the workflow does: one function per rule."""
