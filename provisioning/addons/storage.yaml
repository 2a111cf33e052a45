apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: storage.lab}
spec: {attachRequired: false}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: lab
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: storage.lab
volumeBindingMode: WaitForFirstConsumer
