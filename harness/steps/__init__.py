"""The steps that commands share."""
