"""The home folder with its database: names, inputs, locks, backups and safe writing."""
