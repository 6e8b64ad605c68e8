# Copy this directory, fill in secret.yaml, name your image below, and: kubectl apply -k DIRECTORY
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - secret.yaml
  - coordinator.yaml
  - workers.yaml
  - autoscaler.yaml
images:
  - name: outflank
    newName: registry.example.com/outflank
    newTag: 0.1.0
