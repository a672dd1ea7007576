"""All OpenGL code. Only the thread that owns the context may call into it."""
