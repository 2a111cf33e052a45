"""Stand-ins for what a stock guest fetches: a cloud image, pkgs.k8s.io, dl.k8s.io, a registry."""
