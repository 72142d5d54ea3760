time_servers:
  netconfig.managed:
    - template_name: salt://ntp/ntp.jinja
    - servers:
        - 192.0.2.123
        - 198.51.100.123
