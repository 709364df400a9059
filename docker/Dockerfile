# Build from the repository's root: docker build -f docker/Dockerfile -t hinkit .
FROM python:3.12-slim

COPY pyproject.toml README.md LICENSE /source/
COPY hinkit /source/hinkit
COPY cypher /source/cypher
RUN pip install --no-cache-dir "/source[dask]" && rm -r /source

# Any user id may run the image, so compiled kernels go where all can write.
RUN useradd --uid 1000 hinkit && mkdir -m 1777 /cache /project
ENV HOME=/cache NUMBA_CACHE_DIR=/cache/numba
USER hinkit
WORKDIR /project

ENTRYPOINT ["hinkit"]
CMD ["--help"]
