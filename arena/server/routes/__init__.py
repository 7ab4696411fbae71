"""The site's routes, by who they are for."""
