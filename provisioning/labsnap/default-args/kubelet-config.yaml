apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: cgroupfs
clusterDNS: [10.152.183.10]
staticPodPath: /var/snap/labsnap/current/manifests
