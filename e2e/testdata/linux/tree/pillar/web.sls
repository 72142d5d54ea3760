port: 8080
motd: |
  Welcome $(id)
