# Give each role a token of its own, from `openssl rand -hex 16`. Outflank refuses these stand-ins.
apiVersion: v1
kind: Secret
metadata:
  name: outflank
stringData:
  admin: put a token here
  worker: put a token here
  submitter: put a token here
  reader: put a token here
