from nerdiag_ui.worker.process import main

if __name__ == "__main__":
    main()
