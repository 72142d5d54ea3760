base:
  'sw* or edge-*':
    - ntp
