name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  lane:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    timeout-minutes: 200
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: debian-1.29, flags: --lab-kubernetes=1.29.4 --lab-os=debian-12}
          - {name: debian-1.32, flags: --lab-kubernetes=1.32.3 --lab-os=debian-13}
          - {name: debian-1.34, flags: --lab-kubernetes=1.34.3 --lab-os=debian-13}
          - {name: ubuntu, flags: --lab-kubernetes=1.32 --lab-os=ubuntu-24.04}
          - {name: microk8s, flags: "--lab-kubernetes=1.27,1.32 --lab-distro=microk8s"}
          - {name: vagrant, flags: --lab-kubernetes=1.32 --lab-provider=vagrant, vagrant: true}
          # kubefault's own tests say nothing about Kubernetes, so they stay off the page.
          - {name: own-tests, tox: lab, flags: --junitxml=reports/junit.xml, artifact: own-tests}
    env:
      KUBEFAULT_CACHE: /mnt/kubefault
      TOX_ENVIRONMENT: ${{ matrix.tox || 'nightly' }}
      FLAGS: ${{ matrix.flags }}
      IMAGES: |
        /mnt/kubefault/cloud-image-*
        /mnt/kubefault/debian-*
        /mnt/kubefault/kubernetes-*
    steps:
      - uses: actions/checkout@v4
      - name: Open KVM and user namespaces to this user, and make room
        run: bash tools/prepare-runner.sh
      - name: Install Vagrant and libvirt
        if: matrix.vagrant
        run: sudo bash tools/install-vagrant.sh "$USER"
      # Snapshots stay out: they are large, and hold the state of one model of CPU.
      - uses: actions/cache/restore@v4
        id: images
        with:
          key: sparse-images-${{ matrix.name }}-${{ hashFiles('src/kubefault/guests/**') }}
          path: ${{ env.IMAGES }}
      # Its own limit is below the job's, so that the upload still happens.
      - name: Run the tests
        timeout-minutes: 180
        run: |
          read -ra flags <<<"$FLAGS"
          ./dev tox -e "$TOX_ENVIRONMENT" -- --lab-accelerator=kvm "${flags[@]}"
      - uses: actions/cache/save@v4
        if: always() && steps.images.outputs.cache-hit != 'true'
        # The action's tar stores holes as zeros, and a guest's 0.6 GB would come back as 10.
        env:
          TAR_OPTIONS: --sparse
        with:
          key: ${{ steps.images.outputs.cache-primary-key }}
          path: ${{ env.IMAGES }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: ${{ matrix.artifact || format('lane-{0}', matrix.name) }}
          path: |
            reports/runs
            reports/allure
            reports/junit.xml

  report:
    needs: lane
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      actions: read
      contents: read
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: lane-*
          path: tonight
      - name: Fetch the previous night's runs
        continue-on-error: true
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          previous=$(gh run list --workflow nightly.yml --status completed --limit 1 --json databaseId --jq '.[0].databaseId')
          gh run download "$previous" --pattern 'lane-*' --dir before
      - name: Merge the lanes
        run: |
          pipx install .
          since=()
          [[ -z $(find before -name summary.json 2>/dev/null) ]] || since=(--since before)
          kubefault report tonight "${since[@]}" --out index.html >changes.txt
          sed 's/^/    /' changes.txt >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: index.html
