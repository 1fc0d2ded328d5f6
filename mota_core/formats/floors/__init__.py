"""Floor files: the drawn format and the numeric one."""
