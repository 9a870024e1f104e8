"""The application: pages, jobs and the command line."""
