"""A private Postgres and Redis on Unix sockets."""
