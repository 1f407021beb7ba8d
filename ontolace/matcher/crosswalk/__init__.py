"""The method of `crosswalk`: it ranks targets for every source code, and many may share one."""
