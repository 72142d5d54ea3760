# Run `make dist` first. docs/installation.md says which folders to mount.
FROM scratch
ARG TARGETARCH=amd64
COPY dist/linux-${TARGETARCH}/saltgate /usr/bin/saltgate
COPY LICENSE /usr/share/doc/saltgate/LICENSE
ENV PATH=/usr/bin
USER 65532:65532
EXPOSE 9459
ENTRYPOINT ["/usr/bin/saltgate"]
CMD ["--help"]
