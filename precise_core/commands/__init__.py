"""The subcommands of `precise`. Heavy imports wait inside them, so that help is quick."""
