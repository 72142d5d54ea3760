base:
  'os_family:Debian':
    - match: grain
    - nginx.site
  'os_family:RedHat':
    - match: grain
    - never
