"""Stand-ins for what a stock guest fetches: a cloud image, dl.k8s.io, a registry."""
