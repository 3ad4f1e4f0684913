# One query on a cluster of its own, for Flink's Kubernetes operator.
# Its topics must exist, and its pods need credentials for S3.
# This manifest has not been run. The same jar and arguments are tested with standalone-job and ZooKeeper.
apiVersion: v1
kind: ConfigMap
metadata:
  name: copy-orders
data:
  query.sql: |
    CREATE STREAMING QUERY copy_orders WITH (DELIVERY_GUARANTEE = "exactly_once") AS
    DO BEGIN
      INSERT INTO orders_copy SELECT * FROM orders;
    END DO;
---
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: copy-orders
spec:
  # Build it from flink:2.3. Add streamq-job.jar at the path below, and flink-s3-fs-hadoop to its plugins.
  image: example.com/streamq-job:latest
  flinkVersion: v2_3
  serviceAccount: flink
  # Raise this after you change the script.
  restartNonce: 1
  flinkConfiguration:
    high-availability.type: kubernetes
    high-availability.storageDir: s3://state/ha
    kubernetes.operator.job.restart.failed: "true"
  jobManager:
    resource: {memory: 2g, cpu: 1}
  taskManager:
    resource: {memory: 2g, cpu: 1}
  podTemplate:
    spec:
      containers:
        - name: flink-main-container
          volumeMounts:
            - {name: script, mountPath: /etc/streamq}
      volumes:
        - name: script
          configMap: {name: copy-orders}
  job:
    jarURI: local:///opt/streamq/streamq-job.jar
    args: [--file, /etc/streamq/query.sql, --state-dir, "s3://state/copy-orders", --kafka, "kafka:9092"]
    # StreamQ carries the state over, through --state-dir. With another mode the operator would do so too, past StreamQ's checks.
    upgradeMode: stateless
