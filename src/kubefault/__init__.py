"""Break throwaway Kubernetes nodes beneath the kubelet, and assert on what it did."""
