"""The workspace's folder and its database: stored versions, names, locks, backups and outputs."""
