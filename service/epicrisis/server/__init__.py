"""The service: a core that decides and audits, gRPC and HTTP in front of it, and the processes that run them."""
