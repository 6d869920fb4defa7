"""What the checks say of the work, and what a reviewer should know of how it was done."""
