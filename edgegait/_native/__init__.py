"""The compiled core. Its sources are in native/."""
