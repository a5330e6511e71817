# docker build -t umbrage .
# docker run -e UMBRAGE_API_KEY -p 8642:8642 umbrage
FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/umbrage && /opt/umbrage/bin/pip install --no-cache-dir '/source[report,server]'

FROM python:3.12-slim
COPY --from=build /opt/umbrage /opt/umbrage
ENV PATH=/opt/umbrage/bin:$PATH
RUN useradd --create-home --uid 10001 umbrage
USER 10001
EXPOSE 8642
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8642/health', timeout=3)"]
ENTRYPOINT ["umbrage"]
CMD ["serve", "--host", "0.0.0.0"]
