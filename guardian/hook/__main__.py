from guardian.hook import main

main()
