# From the repository's root: docker build -f docker/Dockerfile -t essence-relay .
FROM node:24-bookworm-slim AS build
WORKDIR /build
COPY package.json package-lock.json ./
RUN npm ci --workspaces=false --include=dev --ignore-scripts --no-audit --no-fund
COPY . ./
RUN node scripts/build.mjs
RUN npm prune --workspaces=false --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-bookworm-slim
# git fetches and reads repositories, over HTTPS or SSH, and llvm-symbolizer reads native debug files.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git llvm openssh-client \
  && rm -rf /var/lib/apt/lists/*
RUN install -d -o node -g node -m 700 /data && ln -s /app/dist/bin/main.js /usr/local/bin/essence-relay
WORKDIR /app
COPY --from=build /build/package.json /build/LICENSE ./
COPY --from=build /build/node_modules node_modules
COPY --from=build /build/dist dist
ENV NODE_ENV=production ESSENCE_HOST=0.0.0.0 ESSENCE_PORT=8787 ESSENCE_DATA=/data
USER node
VOLUME /data
EXPOSE 8787
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.ESSENCE_PORT}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["node", "/app/dist/bin/main.js"]
CMD ["serve"]
